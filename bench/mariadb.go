package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"os/user"

	_ "github.com/go-sql-driver/mysql"

	"satchel/internal/bench"
)

// startMariaDB keeps one row for each item, clustered by player, with prepared statements and durable commits.
func (l *lab) startMariaDB(ctx context.Context) (contender, error) {
	db, err := l.openMariaDB(ctx)
	if err != nil {
		return nil, err
	}
	prepare := func(query string) *sql.Stmt {
		statement, failure := db.PrepareContext(ctx, query) //nolint:sqlclosecheck // closed with db
		err = cmp.Or(err, failure)
		return statement
	}
	last := prepare("SELECT COUNT(*), MAX(id) FROM items WHERE player = ?")
	page := prepare("SELECT id, prototype, power FROM items WHERE player = ? ORDER BY id LIMIT ?")
	add := prepare("INSERT INTO items VALUES (?, ?, 'item1', 1, 250, 100)")
	remove := prepare("DELETE FROM items WHERE player = ? AND id = ?")
	increment := prepare("UPDATE items SET power = power + 1 WHERE player = 0 AND id = 0")
	count := func(ctx context.Context, player int) (items, lastID int, err error) {
		err = last.QueryRowContext(ctx, player).Scan(&items, &lastID)
		return items, lastID, err
	}
	return l.direct(map[string]func(context.Context, int) error{
		"page20": readRows(page, 20), "page100": readRows(page, 100),
		"last": func(ctx context.Context, player int) error {
			_, _, err := count(ctx, player)
			return err
		},
		"churn": func(ctx context.Context, player int) error {
			items, lastID, err := count(ctx, player)
			if err == nil && items <= bench.StandardItems {
				_, err = add.ExecContext(ctx, player, lastID+1)
			} else if err == nil {
				_, err = remove.ExecContext(ctx, player, lastID)
			}
			return err
		},
		"hot": func(ctx context.Context, _ int) error {
			_, err := increment.ExecContext(ctx)
			return err
		},
	}), err
}

func readRows(page *sql.Stmt, limit int) func(context.Context, int) error {
	return func(ctx context.Context, player int) error {
		rows, err := page.QueryContext(ctx, player, limit)
		if err != nil {
			return err
		}
		defer rows.Close() //nolint:errcheck // Err reports it
		var id, power int
		var prototype sql.RawBytes
		for err == nil && rows.Next() {
			err = rows.Scan(&id, &prototype, &power)
		}
		return cmp.Or(err, rows.Err())
	}
}

func (l *lab) openMariaDB(ctx context.Context) (*sql.DB, error) {
	owner, err := user.Current()
	if err != nil {
		return nil, err
	}
	common := []string{"--no-defaults", "--datadir=" + l.path("mariadb"), "--user=" + owner.Username}
	if _, err := os.Stat(l.path("mariadb")); err != nil {
		if err := command(ctx, "mariadb-install-db", append(common, "--skip-test-db")...).Run(); err != nil {
			return nil, fmt.Errorf("%w (on Debian: apt-get install mariadb-server)", err)
		}
	}
	password := rand.Text()
	setup := fmt.Sprintf("CREATE DATABASE IF NOT EXISTS bench;\nCREATE OR REPLACE USER bench@'127.0.0.1' IDENTIFIED BY '%s';\n"+
		"GRANT ALL ON bench.* TO bench@'127.0.0.1';\n", password)
	if err := os.WriteFile(l.path("mariadb.sql"), []byte(setup), 0o600); err != nil {
		return nil, err
	}
	address, _, err := l.serve(ctx, func(port string) *exec.Cmd {
		return command(ctx, "mariadbd", append(common, "--bind-address=127.0.0.1", "--port="+port, "--skip-name-resolve",
			"--socket="+l.path("mariadb.sock"), "--log-error="+l.path("mariadb.log"), "--init-file="+l.path("mariadb.sql"),
			"--join-cache-level=0", "--innodb-buffer-pool-size=1536M", "--innodb-log-file-size=512M", "--innodb-flush-log-at-trx-commit=1")...)
	})
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("mysql", "bench:"+password+"@tcp("+address+")/bench")
	if err != nil {
		return nil, err
	}
	l.onClose(db.Close)
	db.SetMaxIdleConns(128)
	_, err = db.ExecContext(ctx, fmt.Sprintf(`CREATE TABLE IF NOT EXISTS items (
			player INT, id INT, prototype VARCHAR(32), quantity INT, power INT, health INT, PRIMARY KEY (player, id))
		SELECT p.seq AS player, i.seq AS id, CONCAT('item', FLOOR(RAND() * %d)) AS prototype, 1 AS quantity,
			FLOOR(RAND() * 500) AS power, FLOOR(RAND() * 100) AS health
		FROM seq_0_to_%d p STRAIGHT_JOIN seq_0_to_%d i WHERE i.seq < %[3]d + p.seq %% 2`,
		standardPrototypes, l.Players-1, bench.StandardItems))
	return db, err
}
