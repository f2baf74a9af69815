package httpapi_test

import (
	"testing"

	"satchel/internal/mongotest"
)

func TestMain(m *testing.M) { mongotest.Main(m) }
