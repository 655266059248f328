package check_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/check"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
)

// A CDR message has four bytes of preamble, and then its stamp: whole seconds, and nanoseconds.
func stampOf(message []byte) []byte { return message[4:12] }

func TestEachReasonForRefusingGetsItsOwnRemedy(t *testing.T) {
	s := sim.Named("room")
	s.Duration = 30
	run := simulate(t, s)
	for name, c := range map[string]struct {
		topic         string
		spoil         func(message []byte) []byte
		want, pattern string
	}{
		"zero stamps": {"/odom", func(m []byte) []byte { clear(stampOf(m)); return m }, "error refused", `stamps of sensor odom are zero.*45\d of its 60\d messages.*header.stamp`},
		"cut short":   {"/landmarks", func(m []byte) []byte { return m[:20] }, "warning refused", `do not match their type.*definition`},
		"not a number": {"/odom", func(m []byte) []byte {
			for at := 44; at+8 <= len(m); at += 8 { // after the names of the frames
				binary.LittleEndian.PutUint64(m[at:], math.Float64bits(math.NaN()))
			}
			return m
		}, "error refused", `odom sends NaN`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			count := 0
			threeInFour := func(deliver func(bag.Message)) func(bag.Message) {
				return func(m bag.Message) {
					if m.Topic.Name == c.topic {
						if count++; count%4 != 1 {
							m.Data = c.spoil(bytes.Clone(m.Data))
						}
					}
					deliver(m)
				}
			}
			findings, _, err := check.Bag(run.file(simbag.BagFolder), load(run.file(simbag.ParamsFile)), replay.Options{Tamper: threeInFour})
			expect(t, must(findings, err), c.pattern, c.want)
		})
	}
}
