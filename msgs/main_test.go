package msgs_test

import (
	"flag"
	"testing"
)

// TestMain seeds the property tests. Pass -rapid.seed for other cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}
