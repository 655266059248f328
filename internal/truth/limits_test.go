package truth

import (
	"strings"
	"testing"
)

func TestPosesPastTheLimitAreRefused(t *testing.T) {
	const text = "t,x,y,yaw\n1,0,0,0\n2,0,0,0\n3,0,0,0\n"
	if track, err := parse(text, "t.csv", 3); len(track) != 3 || err != nil {
		t.Errorf("at the limit: got %v, %v", track, err)
	}
	if _, err := parse(text, "t.csv", 2); err == nil || !strings.Contains(err.Error(), "t.csv:4: the truth has more than the limit of 2 poses; keep") {
		t.Errorf("got %v", err)
	}
}
