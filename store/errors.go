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

var errUnavailable = fault.New(fault.Unavailable,
	"the database is overloaded, or did not answer in time; retry, with the same idempotencyKey if this was a change")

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
	return overloaded(err) || hasLabel(err, labelRetryable) || hasLabel(err, labelRetryWrite) ||
		hasCodeIn(err, passingCodes)
}

// overloaded reports whether MongoDB turned a command away, or cut it short, to shed load.
func overloaded(err error) bool {
	return hasLabel(err, labelOverloaded) || hasCodeIn(err, overloadCodes)
}

// worthCommittingAgain reports whether a failure to commit may have left the transaction committed, or still open.
// One that is left open holds its inventories until MongoDB ends it.
func worthCommittingAgain(err error) bool {
	return hasLabel(err, labelCommitUnknown) || overloaded(err) || passing(err) && !hasLabel(err, labelAborted)
}

func hasLabel(err error, label string) bool {
	labeled, is := errors.AsType[mongo.LabeledError](err)
	return is && labeled.HasErrorLabel(label)
}

func hasCode(err error, codes ...int) bool {
	server, is := errors.AsType[mongo.ServerError](err)
	return is && slices.ContainsFunc(codes, server.HasErrorCode)
}

func hasCodeIn(err error, named map[int]string) bool {
	server, is := errors.AsType[mongo.ServerError](err)
	return is && slices.ContainsFunc(server.ErrorCodes(), func(code int) bool { return named[code] != "" })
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
