package localization

// Process noise is gathered for between these times, in s, and judged as soon as witnessShare of it has been revealed.
const witnessSpan, maxWitnessSpan, witnessShare = 3.0, 60.0, 0.8

// witnesses learn the process noise. Each is a state that sums the noise put into one channel of the motion.
// Corrections reveal some of that sum, and its size is evidence of the level.
type witnesses struct {
	filter *filter
	first  int // the state of the first channel; 0 where noise is not learnt
	memory rewindable[witnessMemory]
}

type witnessMemory struct {
	since         [channels]Time
	sourcesJudged Time
	variance      motion // of each sum, before any correction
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

// judge learns from each sum that has run for long enough and been revealed well enough, and starts it again.
func (w *witnesses) judge() {
	f, memory := w.filter, &w.memory.now
	if w.first == 0 {
		return
	}
	for c, prior := range memory.variance {
		elapsed := f.core.now.time.secondsSince(memory.since[c])
		if elapsed < witnessSpan {
			continue
		}
		e := f.stateEvidence(w.first+c, prior, 1)
		if e.explained < witnessShare && elapsed < maxWitnessSpan {
			continue
		}
		for i := range f.levels.now {
			if l := &f.levels.now[i]; l.unjudged > 0 && l.channel == c {
				f.teach(i, l.unjudged/prior, e)
			}
		}
		w.restartChannel(c)
	}
	if f.core.now.time.secondsSince(memory.sourcesJudged) >= witnessSpan {
		memory.sourcesJudged = f.core.now.time
		for _, source := range f.sources {
			source.judge()
		}
	}
}

func (w *witnesses) restart() {
	for c := 0; c < channels && w.first != 0; c++ {
		w.restartChannel(c)
	}
}

func (w *witnesses) restartChannel(c int) {
	f := w.filter
	f.belief.reset(w.first+c, 0, 0)
	for i := range f.levels.now {
		if l := &f.levels.now[i]; l.channel == c {
			l.unjudged = 0
		}
	}
	w.memory.now.since[c], w.memory.now.variance[c] = f.core.now.time, 0
}
