package localization

// witnessSpan is the least time, in s, over which process noise is gathered before it is judged.
var witnessSpan = 3.0

// witnesses learn the process noise. Each is a state that sums the noise put into one channel of the motion.
// Corrections reveal some of that sum, and its size is evidence of the level.
type witnesses struct {
	filter *filter
	first  int // the state of the first channel; 0 where noise is not learnt
	memory rewindable[witnessMemory]
}

type witnessMemory struct {
	since    Time
	variance motion // of each sum, before any correction
}

// record adds a step's noise, which entered the pose through the given columns.
func (w *witnesses) record(m *increment, jacobian [][maxRows]float64) {
	if w.first == 0 {
		return
	}
	f := w.filter
	for c := range m {
		n := &m[c].noise
		row := f.belief.packed.now[rowStart(w.first+c):]
		for i := range poseStates {
			row[i] += jacobian[c][i] * n.variance
		}
		row[w.first+c] += n.variance
		w.memory.now.variance[c] += n.variance
		for i, part := range n.part {
			if part > 0 {
				l := &f.levels.now[n.level[i]]
				l.unjudged, l.channel = l.unjudged+part, c
			}
		}
	}
}

// judge learns from the sums and starts them again, if they have run for long enough.
func (w *witnesses) judge() {
	f, memory := w.filter, &w.memory.now
	if w.first == 0 || f.core.now.time.secondsSince(memory.since) < witnessSpan {
		return
	}
	for i := range f.levels.now {
		if l := &f.levels.now[i]; l.unjudged > 0 {
			prior := memory.variance[l.channel]
			f.teach(i, l.unjudged/prior, f.stateEvidence(w.first+l.channel, prior, 1))
		}
	}
	for _, source := range f.sources {
		source.judge()
	}
	w.restart()
}

func (w *witnesses) restart() {
	if w.first == 0 {
		return
	}
	f := w.filter
	for c := range channels {
		f.belief.reset(w.first+c, 0, 0)
	}
	for i := range f.levels.now {
		f.levels.now[i].unjudged = 0
	}
	w.memory.now = witnessMemory{since: f.core.now.time}
}
