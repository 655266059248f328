package main

import "errors"

// scanTable compares the recordings that have a raw scan with their own detections.
func scanTable(data string) (table, error) {
	t := table{name: "Raw scans"}
	t.add("recording|from its detections (m)|from its scans (m)")
	for _, name := range []string{"carpark", wrongScale} {
		from, err := readRecording(data, withPositions, name)
		if err != nil {
			return t, err
		}
		var given, found result
		if err := errors.Join(given.measure(from, defaults), found.measure(from, &variant{parameters: []string{"sensors.landmarks.topic:=scan"}})); err != nil {
			return t, err
		}
		t.add("%s|%.3f|%.3f", name, given.Position, found.Position)
	}
	return t, nil
}
