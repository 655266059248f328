package tune

import "landmark_ekf/localization"

// Recorder gathers drives from a node's taps.
type Recorder struct{ Drives []Drive }

// Keep copies a measurement into the present drive.
func (r *Recorder) Keep(m localization.Measurement) {
	if len(r.Drives) == 0 {
		r.Restart()
	}
	m.Reading = m.Reading.Clone()
	last := &r.Drives[len(r.Drives)-1]
	*last = append(*last, m)
}

// Restart begins another drive.
func (r *Recorder) Restart() { r.Drives = append(r.Drives, nil) }
