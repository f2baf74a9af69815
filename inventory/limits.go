package inventory

// Limits on requests and inventories. Passing one is LIMIT_EXCEEDED.
const (
	MaxIDBytes     = 128
	MaxKeyBytes    = 256
	MaxReasonBytes = 1024
	MaxOperations  = 1000
	// MaxInventories bounds the inventories that one request touches.
	MaxInventories = 64
	// MaxGoods bounds the items and currencies listed in one transfer, one claim or one side of a trade.
	MaxGoods = 200
	// MaxOpenOffers bounds the trades that one inventory has on offer.
	MaxOpenOffers = 50
	// MaxOpened bounds the bundles that one operation opens.
	MaxOpened = 100
	// MaxUndone bounds the changes that one restore goes back over.
	MaxUndone = 2000
	// MaxInventoryBytes bounds the items of one inventory, and MaxChangeBytes the items that one
	// change touches, before and after. Together they keep a document below MongoDB's 16 MB.
	MaxInventoryBytes = 12 << 20
	MaxChangeBytes    = 3 << 20
)
