// Package fault defines the one error type that clients see. Any other error is logged and hidden.
package fault

import (
	"errors"
	"fmt"
)

// Code is the value of extensions.code in a GraphQL error.
type Code string

// Codes lists every code. Declaring one adds it.
var Codes []Code

func declare(code Code) Code {
	Codes = append(Codes, code)
	return code
}

// The codes. Every one but Unavailable and Internal means that nothing changed.
var (
	Unauthenticated      = declare("UNAUTHENTICATED")
	Forbidden            = declare("FORBIDDEN")
	InvalidInput         = declare("INVALID_INPUT")
	LimitExceeded        = declare("LIMIT_EXCEEDED")
	RateLimited          = declare("RATE_LIMITED")
	Unavailable          = declare("UNAVAILABLE")
	PlayerNotFound       = declare("PLAYER_NOT_FOUND")
	ItemNotFound         = declare("ITEM_NOT_FOUND")
	PrototypeNotFound    = declare("PROTOTYPE_NOT_FOUND")
	InventoryFull        = declare("INVENTORY_FULL")
	InsufficientQuantity = declare("INSUFFICIENT_QUANTITY")
	VersionConflict      = declare("VERSION_CONFLICT")
	IdempotencyMismatch  = declare("IDEMPOTENCY_MISMATCH")
	ConditionFailed      = declare("CONDITION_FAILED")
	InsufficientFunds    = declare("INSUFFICIENT_FUNDS")
	PriceChanged         = declare("PRICE_CHANGED")
	NotForSale           = declare("NOT_FOR_SALE")
	NotTradable          = declare("NOT_TRADABLE")
	TradeNotFound        = declare("TRADE_NOT_FOUND")
	TradeClosed          = declare("TRADE_CLOSED")
	RevertConflict       = declare("REVERT_CONFLICT")
	ResyncRequired       = declare("RESYNC_REQUIRED")
	Internal             = declare("INTERNAL")

	// PersistedQueryNotFound asks for a query's text along with its hash.
	PersistedQueryNotFound = declare("PERSISTED_QUERY_NOT_FOUND")
)

// Error is a refusal whose message is safe to send.
type Error struct {
	Code    Code
	Message string
	// Operation is the index of the operation at fault, or nil when the request as a whole is.
	Operation *int
	// Part is the index of that operation's list, in a request with several.
	Part *int

	blamed *Error
}

func (e *Error) Error() string { return e.Message }

// Is lets a sentinel be recognised after an operation has been blamed for it.
func (e *Error) Is(target error) bool { return e.blamed != nil && errors.Is(e.blamed, target) }

// New returns an Error with a formatted message.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns an InvalidInput error.
func Invalid(format string, args ...any) error { return New(InvalidInput, format, args...) }

// Limit returns a LimitExceeded error.
func Limit(format string, args ...any) error { return New(LimitExceeded, format, args...) }

// AtOperation blames a refusal on one operation of a list. Other errors pass through.
func AtOperation(err error, index int) error {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	return &Error{Code: refusal.Code, Message: refusal.Message, Operation: &index, blamed: refusal}
}

// AtPart says which of several lists has the operation that [AtOperation] blamed.
func AtPart(err error, index int) error {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	return &Error{Code: refusal.Code, Message: refusal.Message, Operation: refusal.Operation, Part: &index, blamed: refusal}
}

// CodeOf returns the code of a refusal, Internal for any other error, and "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return Internal
}

// NotTried is for a change with a key that is stopped before its key has been looked up.
// A refusal could deny a change that an earlier attempt made.
func NotTried(cause error) error {
	return New(Unavailable, "the change was not tried: %v; retry, with the same idempotencyKey", cause)
}
