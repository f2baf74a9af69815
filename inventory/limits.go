package inventory

// Limits on requests and inventories. Passing one is LIMIT_EXCEEDED.
const (
	MaxIDBytes     = 128
	MaxKeyBytes    = 256
	MaxReasonBytes = 1024
	MaxOperations  = 1000
	// MaxInventoryBytes bounds the items of one inventory, and MaxChangeBytes the items that one
	// change touches, before and after. Together they keep a document below MongoDB's 16 MB.
	MaxInventoryBytes = 8 << 20
	MaxChangeBytes    = 4 << 20
)
