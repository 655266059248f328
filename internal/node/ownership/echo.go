package ownership

import "landmark_ekf/msgs"

// rememberedTransforms covers the delay of our own transforms on their way back: seconds, at any usual rate.
const rememberedTransforms = 2048

// echoFilter recognizes our own transforms when they come back on /tf, since a message does not name its sender.
type echoFilter struct {
	sent  []signature // a ring
	count int
}

// signature is enough of a transform to tell it from another node's.
type signature struct {
	stamp    int64
	x, y, qz float64
}

func signatureOf(t *msgs.TransformStamped) signature {
	return signature{t.Header.Stamp, t.Translation.X, t.Translation.Y, t.Rotation.Z}
}

func (f *echoFilter) remember(t *msgs.TransformStamped) {
	if f.sent == nil {
		f.sent = make([]signature, rememberedTransforms)
	}
	f.sent[f.count%rememberedTransforms] = signatureOf(t)
	f.count++
}

func (f *echoFilter) isEcho(t *msgs.TransformStamped) bool {
	received := signatureOf(t)
	for i := f.count - 1; i >= max(f.count-rememberedTransforms, 0); i-- {
		if f.sent[i%rememberedTransforms] == received {
			return true
		}
	}
	return false
}
