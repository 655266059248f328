//go:build peers

package msgs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"landmark_ekf/msgs"
)

// wireLayout spells what decides a type's bytes.
func wireLayout(t *msgs.Type) (text string) {
	for _, f := range t.Fields {
		text += fmt.Sprintln(f.Name, f.Kind, f.Length)
		if f.Kind == msgs.Message {
			text += wireLayout(f.Type)
		}
	}
	return text
}

func TestStandardTypesAgreeWithRosbags(t *testing.T) {
	python := exec.Command("python3", "testdata/standard_types.py")
	python.Stderr = os.Stderr
	output, err := python.Output()
	if err != nil {
		t.Fatal(err)
	}
	var types []struct {
		ROS             int
		Name, Text, MD5 string
	}
	if err := json.Unmarshal(output, &types); err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, theirs := range types {
		encoding := map[int]msgs.Encoding{1: msgs.ROS1, 2: msgs.CDR}[theirs.ROS]
		parsed, err := msgs.Parse(theirs.Name, theirs.Text, encoding)
		if err != nil {
			t.Errorf("%s: %v", theirs.Name, err)
			continue
		}
		if encoding == msgs.ROS1 && parsed.MD5() != theirs.MD5 {
			t.Errorf("%s: the sum is %s, want %s", theirs.Name, parsed.MD5(), theirs.MD5)
		}
		if ours, err := msgs.Builtin(theirs.Name, encoding); err == nil {
			compared++
			if wireLayout(ours) != wireLayout(parsed) || encoding == msgs.ROS1 && ours.MD5() != theirs.MD5 {
				t.Errorf("ours of %s in ROS %d is\n%s\ntheirs is\n%s", theirs.Name, theirs.ROS, ours.Definition(), theirs.Text)
			}
		}
	}
	if t.Logf("parsed %d types, and compared %d with ours", len(types), compared); compared < 90 {
		t.Error("too few types were compared")
	}
}
