package resolvers

import (
	"bytes"
	"context"
	"encoding/json"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/internal/playerdata"
	"satchel/resolvers/model"
)

// MaxExportBytes bounds the answer to exportPlayer, which is built in memory.
const MaxExportBytes = 16 << 20

type exportBuffer struct{ text []byte }

func (b *exportBuffer) Write(more []byte) (int, error) {
	if len(b.text)+len(more) > MaxExportBytes {
		return 0, fault.Limit("the player's data is over %d MB; the command satchel player export has no limit", MaxExportBytes>>20)
	}
	b.text = append(b.text, more...)
	return len(more), nil
}

func (r queryResolver) ExportPlayer(ctx context.Context, id string) (attr.Map, error) {
	var exported exportBuffer
	if err := playerdata.Export(ctx, r.store, id, &exported); fault.CodeOf(err) == fault.PlayerNotFound {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var data any
	decoder := json.NewDecoder(bytes.NewReader(exported.text))
	decoder.UseNumber()
	if err := decoder.Decode(&data); err != nil {
		return nil, err
	}
	return model.UnmarshalObject(data)
}
