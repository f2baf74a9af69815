package resolvers

import (
	"hash/maphash"
	"sync/atomic"
	"unique"
)

// The cache of prototypes' JSON has a fixed number of places, so it needs no lock and no eviction.
// An entry takes the place of whichever was there.
const (
	prototypePlaces   = 1 << 17
	maxRememberedJSON = 256
)

type prototypeJSON struct {
	prototype *prototype
	selection unique.Handle[string]
	text      string
}

var (
	prototypeCache [prototypePlaces]atomic.Pointer[prototypeJSON]
	selectionSeed  = maphash.MakeSeed()
)

// remembered makes a writer copy what it wrote last time for the same prototype.
// Writers with equal signatures must write the same.
func remembered(signature string, write writer[*prototype]) writer[*prototype] {
	selection, firstPlace := unique.Make(signature), maphash.String(selectionSeed, signature)
	return func(out *output, p *prototype) {
		if p.Missing {
			write(out, p)
			return
		}
		place := &prototypeCache[(firstPlace+uint64(p.Index))%prototypePlaces]
		if known := place.Load(); known != nil && known.prototype == p && known.selection == selection {
			out.Raw(known.text)
			return
		}
		start, flushes := len(out.Pending), out.Flushes
		write(out, p)
		if out.Flushes == flushes && len(out.Pending)-start <= maxRememberedJSON {
			place.Store(&prototypeJSON{p, selection, string(out.Pending[start:])})
		}
	}
}

// forgetPrototypes lets go of an old catalog.
func forgetPrototypes() {
	for i := range prototypeCache {
		prototypeCache[i].Store(nil)
	}
}
