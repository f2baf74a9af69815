package prototypes

// field is what a column of a table can become. Its value is its name in files and in `sources`.
type field string

const (
	fieldID        field = "id"
	fieldName      field = "name"
	fieldNames     field = "names"
	fieldCategory  field = "category"
	fieldTags      field = "tags"
	fieldPrice     field = "price"
	fieldMaxStack  field = "maxStack"
	fieldStackable field = "stackable"
	fieldTradable  field = "tradable"
	fieldRetired   field = "retired"
	fieldHidden    field = "hidden"
	fieldFormerIDs field = "formerIds"
	fieldAttribute field = "attribute"
)
