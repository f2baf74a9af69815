package cli

import (
	"cmp"
	"errors"
	"time"

	"satchel/internal/auth"
)

type tokenCommand struct {
	Role     auth.Role     `required:"" enum:"player,reader,designer,support,server,admin" placeholder:"ROLE" help:"One of ${enum}."`
	Player   string        `placeholder:"ID" xor:"subject" help:"The player whom a player's token is for."`
	Name     string        `xor:"subject" help:"Who the history shows for another role's token (default: the role)."`
	Lifetime time.Duration `default:"24h" help:"How long the token works, such as 90m or 720h."`
	Folder   folderFlags   `embed:""`
}

func (t *tokenCommand) Help() string {
	return `Run it in the server's folder, or give the server's --data-dir or secret.

Examples:

    satchel token --role admin
    satchel token --role player --player player0
    satchel token --role reader --name prometheus --lifetime 8760h
    satchel token --role server --name matchmaker --lifetime 720h`
}

func (t *tokenCommand) Run(c console) error {
	switch {
	case t.Role == auth.Player && t.Player == "":
		return errors.New("--role player needs --player ID")
	case t.Role != auth.Player && t.Player != "":
		return errors.New("--player goes with --role player; other roles are not limited to one player, and take --name")
	case t.Lifetime <= 0:
		return errors.New("--lifetime must be positive")
	}
	authority, err := t.Folder.authority()
	if err != nil {
		return err
	}
	token, err := authority.Sign(t.Role, cmp.Or(t.Player, t.Name), t.Lifetime)
	if err == nil {
		c.printf("%s\n", token)
	}
	return err
}
