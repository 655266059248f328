package migrate_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestInputsPastTheLimitAreRefused(t *testing.T) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "odom%d: a\n", i)
	}
	if _, err := convert(t, text.String()); err == nil || !strings.Contains(err.Error(), "0.yaml:257: more than the limit of 256 inputs") {
		t.Errorf("got %v", err)
	}
}

func TestNamesPastTheLimitAreRefused(t *testing.T) {
	text := []byte(strings.Repeat("a", 900) + ":\n")
	for i := range 5000 {
		text = fmt.Appendf(text, "  k%d: 0\n", i)
	}
	if _, err := convert(t, string(text)); err == nil || !strings.Contains(err.Error(), "the names of the keys pass the limit of 4 MB") {
		t.Errorf("got %v", err)
	}
}

// FuzzImport checks that whatever converts is written as a file that loads.
func FuzzImport(f *testing.F) {
	f.Add(section("near", local) + section("far", global) + section("navsat", navsat+", datum: [50, 8, 0.25], wait_for_datum: true"))
	f.Add("near: {" + local + ", tf_prefix: r1, base_link_frame: /chassis, history_length: 9}")
	f.Add(section("f", wheels+", pose0: amcl, pose0_config: "+mask(0, 1, 5)) + section("/**", "use_sim_time: true"))
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := convert(t, text); err == nil {
			imported(t, text)
		} else if !strings.HasPrefix(err.Error(), "0.yaml") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
