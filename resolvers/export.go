package resolvers

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"satchel/internal/attr"
	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/internal/playerdata"
)

// MaxExportBytes bounds the answer to exportPlayer, which is built in memory.
const MaxExportBytes = 16 << 20

// exportCopies is how often an export is in memory at worst: here, as its members, and twice in a growing response.
const exportCopies = 4

type exportBuffer struct {
	text    []byte
	account *budget.Account
}

func (b *exportBuffer) Write(more []byte) (int, error) {
	if len(b.text)+len(more) > MaxExportBytes {
		return 0, fault.Limit("the player's data is over %d MB; the command satchel player export has no limit", MaxExportBytes>>20)
	}
	if err := b.account.Take(exportCopies * len(more)); err != nil {
		return 0, err
	}
	b.text = append(b.text, more...)
	return len(more), nil
}

func (r queryResolver) ExportPlayer(ctx context.Context, id string) (attr.Map, error) {
	exported := exportBuffer{account: budget.Of(ctx)}
	if err := playerdata.Export(ctx, r.store, id, &exported); fault.CodeOf(err) == fault.PlayerNotFound {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// The members stay JSON. As maps they would take over ten times the memory.
	var members map[string]jsontext.Value
	if err := json.Unmarshal(exported.text, &members); err != nil {
		return nil, err
	}
	data := attr.Map{}
	for name, text := range members {
		data[name] = text
	}
	return data, nil
}
