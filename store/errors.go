package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"satchel/internal/fault"
)

// MongoDB's error codes.
const (
	codeNamespaceExists = 48
	codeObjectTooLarge  = 10334
	codeDuplicateKey    = 11000
)

// passingCodes are those of elections, shutdowns, time limits, the cursors and transactions that
// these end, and shards that are unreachable or handing over a range.
var passingCodes = []int{
	6, 7, 24, 43, 50, 63, 64, 83, 89, 90, 91, 112, 133, 134, 150, 175, 189, 202, 211, 237, 246, 251, 262, 290,
	9001, 10107, 11600, 11601, 11602, 13388, 13435, 13436,
}

// MongoDB's error labels.
const (
	labelAborted       = "TransientTransactionError"
	labelCommitUnknown = "UnknownTransactionCommitResult"
)

var errUnavailable = fault.New(fault.Unavailable,
	"the database did not answer in time; retry, with the same idempotencyKey if this was a change")

// passing reports whether the same command could succeed later.
func passing(err error) bool {
	if mongo.IsTimeout(err) || mongo.IsNetworkError(err) || errors.Is(err, context.Canceled) ||
		errors.Is(err, mongo.ErrClientDisconnected) || errors.Is(err, errUnavailable) {
		return true
	}
	if _, is := errors.AsType[topology.ConnectionError](err); is {
		return true
	}
	if _, is := errors.AsType[topology.ServerSelectionError](err); is || hasLabel(err, labelAborted) {
		return true
	}
	if retryable, is := errors.AsType[interface {
		error
		Retryable() bool
	}](err); is && retryable.Retryable() {
		return true
	}
	if write, is := errors.AsType[mongo.WriteException](err); is && write.WriteConcernError != nil {
		return true
	}
	if bulk, is := errors.AsType[mongo.BulkWriteException](err); is && bulk.WriteConcernError != nil {
		return true
	}
	return hasCode(err, passingCodes...)
}

func hasLabel(err error, label string) bool {
	labeled, is := errors.AsType[mongo.LabeledError](err)
	return is && labeled.HasErrorLabel(label)
}

func hasCode(err error, codes ...int) bool {
	server, is := errors.AsType[mongo.ServerError](err)
	return is && slices.ContainsFunc(codes, server.HasErrorCode)
}

// unavailableIfPassing gives a client's error where there is one, keeping the cause for the log.
func unavailableIfPassing(err error) error {
	switch {
	case err == nil || fault.CodeOf(err) != fault.Internal:
		return err
	case passing(err):
		return unavailable(err)
	case hasCode(err, codeObjectTooLarge):
		return fault.Limit("the query selects more than 16 MB of one inventory")
	}
	return err
}

func unavailable(cause error) error { return fmt.Errorf("%w: %w", errUnavailable, cause) }

// onlyStatementsFailed reports whether a bulk write was acknowledged by a majority,
// and every statement that failed would fail again.
func onlyStatementsFailed(err error) bool {
	_, is := errors.AsType[mongo.BulkWriteException](err)
	return is && !passing(err)
}

// ignoreDuplicates returns nil for an acknowledged write whose only failures were duplicate keys.
func ignoreDuplicates(err error) error {
	server, is := errors.AsType[mongo.ServerError](err)
	if !is || passing(err) || slices.ContainsFunc(server.ErrorCodes(), func(code int) bool { return code != codeDuplicateKey }) {
		return err
	}
	return nil
}
