package store

// MongoDB's error codes that Satchel acts on, under MongoDB's names for them.
const (
	codeUnauthorized        = 13
	codeIndexNotFound       = 27
	codeNamespaceExists     = 48
	codeSnapshotTooOld      = 239
	codeSnapshotUnavailable = 246
	codeAtlasError          = 8000 // how Atlas's shared tiers say Unauthorized
	codeObjectTooLarge      = 10334
	codeDuplicateKey        = 11000
)

// MongoDB's error labels.
const (
	labelAborted       = "TransientTransactionError"
	labelCommitUnknown = "UnknownTransactionCommitResult"
	labelOverloaded    = "SystemOverloadedError"
	labelRetryable     = "RetryableError"
	labelRetryWrite    = "RetryableWriteError"
)

// overloadCodes are those with which MongoDB sheds load, by name. Labels alone would not do: older
// versions send none, and the error of one statement in a bulk never has any.
var overloadCodes = map[int]string{
	261: "TooManyLogicalSessions",
	365: "TemporarilyUnavailable",
	407: "PooledConnectionAcquisitionExceededTimeLimit",
	433: "AdmissionQueueOverflow",
	449: "RateLimitExceeded",
	450: "PooledConnectionAcquisitionRejected",
	462: "IngressRequestRateLimitExceeded",
	473: "InterruptedDueToOverload",
}

// passingCodes are those of the other failures that go away by themselves, by name.
var passingCodes = map[int]string{
	// The network between members.
	6:    "HostUnreachable",
	7:    "HostNotFound",
	89:   "NetworkTimeout",
	202:  "NetworkInterfaceExceededTimeLimit",
	317:  "ConnectionPoolExpired",
	384:  "ConnectionError",
	9001: "SocketException",

	// Elections and shutdowns.
	90:    "CallbackCanceled",
	91:    "ShutdownInProgress",
	133:   "FailedToSatisfyReadPreference",
	134:   "ReadConcernMajorityNotAvailableYet",
	189:   "PrimarySteppedDown",
	211:   "KeyNotFound",
	10107: "NotWritablePrimary",
	11600: "InterruptedAtShutdown",
	11601: "Interrupted",
	11602: "InterruptedDueToReplStateChange",
	13435: "NotPrimaryNoSecondaryOk",
	13436: "NotPrimaryOrSecondary",

	// Time limits, and waits for others.
	24:  "LockTimeout",
	46:  "LockBusy",
	50:  "MaxTimeMSExpired",
	64:  "WriteConcernTimeout",
	112: "WriteConflict",
	262: "ExceededTimeLimit",

	// The cursors and transactions that any of these end.
	43:  "CursorNotFound",
	175: "QueryPlanKilled",
	237: "CursorKilled",
	246: "SnapshotUnavailable",
	251: "NoSuchTransaction",
	290: "TransactionExceededLifetimeLimitSeconds",

	// Shards that are handing over a range.
	63:    "StaleShardVersion",
	83:    "RemoteResultsUnavailable",
	150:   "StaleEpoch",
	13388: "StaleConfig",
}
