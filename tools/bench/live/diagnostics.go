package live

import (
	"errors"
	"strconv"
	"strings"

	"landmark_ekf/msgs"
)

// IMUMessages returns how many messages the sensor named imu has delivered, from a serialized DiagnosticArray of ekf_node.
func IMUMessages(diagnostics []byte, encoding msgs.Encoding) (int, error) {
	type pair struct{ key, value string }
	type status struct {
		name   string
		values []pair
	}
	var report []status
	plan, err := msgs.Compile(msgs.MustBuiltin("diagnostic_msgs/DiagnosticArray", encoding), func(b *msgs.Binder) {
		msgs.List(b, "status", &report, func(b *msgs.Binder, s *status) {
			b.String("name", &s.name)
			msgs.List(b, "values", &s.values, func(b *msgs.Binder, p *pair) { b.String("key", &p.key); b.String("value", &p.value) })
		})
	})
	if err != nil {
		return 0, err
	}
	if err := plan.Read(diagnostics); err != nil {
		return 0, err
	}
	for _, status := range report {
		for _, p := range status.values {
			if strings.HasSuffix(status.name, "imu") && p.key == "messages" {
				return strconv.Atoi(p.value)
			}
		}
	}
	return 0, errors.New("the node's diagnostics do not count its IMU messages")
}
