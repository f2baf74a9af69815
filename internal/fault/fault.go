// Package fault defines the one error type that clients see. Any other error is logged and hidden.
package fault

import (
	"errors"
	"fmt"
)

// Code is the value of extensions.code in a GraphQL error.
type Code string

// The codes. Every one but Unavailable and Internal means that nothing changed.
const (
	Unauthenticated      Code = "UNAUTHENTICATED"
	Forbidden            Code = "FORBIDDEN"
	InvalidInput         Code = "INVALID_INPUT"
	LimitExceeded        Code = "LIMIT_EXCEEDED"
	RateLimited          Code = "RATE_LIMITED"
	Unavailable          Code = "UNAVAILABLE"
	PlayerNotFound       Code = "PLAYER_NOT_FOUND"
	ItemNotFound         Code = "ITEM_NOT_FOUND"
	PrototypeNotFound    Code = "PROTOTYPE_NOT_FOUND"
	InventoryFull        Code = "INVENTORY_FULL"
	InsufficientQuantity Code = "INSUFFICIENT_QUANTITY"
	VersionConflict      Code = "VERSION_CONFLICT"
	IdempotencyMismatch  Code = "IDEMPOTENCY_MISMATCH"
	ConditionFailed      Code = "CONDITION_FAILED"
	InsufficientFunds    Code = "INSUFFICIENT_FUNDS"
	PriceChanged         Code = "PRICE_CHANGED"
	NotForSale           Code = "NOT_FOR_SALE"
	NotTradable          Code = "NOT_TRADABLE"
	TradeNotFound        Code = "TRADE_NOT_FOUND"
	TradeClosed          Code = "TRADE_CLOSED"
	RevertConflict       Code = "REVERT_CONFLICT"
	ResyncRequired       Code = "RESYNC_REQUIRED"
	Internal             Code = "INTERNAL"

	// PersistedQueryNotFound asks for a query's text along with its hash.
	PersistedQueryNotFound Code = "PERSISTED_QUERY_NOT_FOUND"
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
