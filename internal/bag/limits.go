package bag

// The limits on what is read. docs/bags.md lists them.
const (
	// MaxMessage bounds a message on a topic that is read. Those on other topics may be of any size.
	MaxMessage = 64 << 20

	maxChunk       = 256 << 20 // a compressed chunk, once expanded
	maxChannels    = 1 << 20   // ids of channels, connections or topics in one file
	maxDefinitions = 64 << 20  // all distinct names and message definitions in one file
	maxMetadata    = 16 << 20  // metadata.yaml
	maxExpansion   = 2000      // of a compressed file, beyond its first maxChunk bytes
)

// blockSize is the aim where we choose the bounds of a block: enough to repay a hand-over between goroutines.
const blockSize = 1 << 20
