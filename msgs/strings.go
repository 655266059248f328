package msgs

// stringTable keeps the strings that messages repeat, such as frames and ids, so that each is allocated once.
type stringTable struct {
	known map[string]string
	bytes int
}

// A flood of new strings empties the table at this size, counting each entry's overhead.
const stringTableBytes, stringEntryBytes = 1 << 20, 64

func (t *stringTable) set(v *string, text []byte) {
	if *v == string(text) {
		return
	}
	s, ok := t.known[string(text)]
	if !ok {
		if t.known == nil || t.bytes > stringTableBytes {
			t.known, t.bytes = map[string]string{}, 0
		}
		s = string(text)
		t.known[s] = s
		t.bytes += len(s) + stringEntryBytes
	}
	*v = s
}
