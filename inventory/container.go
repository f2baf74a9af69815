package inventory

import (
	"satchel/internal/fault"
	"satchel/prototypes"
)

// CheckContainer refuses a container that the catalog does not declare.
func CheckContainer(catalog *prototypes.Catalog, id string) error {
	if _, declared := catalog.Container(id); !declared {
		return fault.Invalid("the catalog declares no container %.140q", id)
	}
	return nil
}

func (d *draft) capacity() int {
	container, _ := d.catalog.Container(d.change.Ref.Container)
	return container.Capacity + d.ExtraCapacity
}

func (*work) checkArrivals(*Change) error { return nil }
