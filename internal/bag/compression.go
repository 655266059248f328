package bag

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

type compression uint8

const (
	uncompressed compression = iota
	zstdFrames
	lz4Frames
	bzip2Stream
)

// compressionNamed knows MCAP's and ROS 1's names.
func compressionNamed(name []byte) (compression, bool) {
	switch string(name) {
	case "", "none":
		return uncompressed, true
	case "zstd":
		return zstdFrames, true
	case "lz4":
		return lz4Frames, true
	case "bz2":
		return bzip2Stream, true
	}
	return uncompressed, false
}

// compressionOf recognizes what rosbag2's file and message modes write, so that no metadata.yaml is needed.
// Neither a bag file nor a CDR message can start with these bytes.
func compressionOf(data []byte) compression {
	if len(data) >= 4 {
		switch string(data[:4]) {
		case "\x28\xb5\x2f\xfd":
			return zstdFrames
		case "\x04\x22\x4d\x18":
			return lz4Frames
		}
	}
	return uncompressed
}

// expander decompresses, and keeps its decoders for the next time. Its zero value is ready.
type expander struct {
	// Two, because DecodeAll would wait for ever for a decoder whose stream was not read to its end.
	zstdStream, zstdWhole *zstd.Decoder
	lz4                   *lz4.Reader
}

func zstdDecoder(kept **zstd.Decoder) *zstd.Decoder {
	if *kept == nil {
		// Only a bad option can fail. With a concurrency of 1 the decoder starts no goroutine, and needs no closing.
		*kept, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxChunk), zstd.WithDecodeAllCapLimit(true))
	}
	return *kept
}

func (e *expander) stream(method compression, compressed io.Reader) (io.Reader, error) {
	switch method {
	case zstdFrames:
		decoder := zstdDecoder(&e.zstdStream)
		return decoder, decoder.Reset(compressed)
	case lz4Frames:
		if e.lz4 == nil {
			e.lz4 = lz4.NewReader(nil)
		}
		e.lz4.Reset(compressed)
		return e.lz4, nil
	}
	return bzip2.NewReader(compressed), nil
}

var errTooLarge = errors.New("too large")

// expand appends at most limit decompressed bytes to out. After an error, what it has appended came before
// the damage, and is sound.
func (e *expander) expand(out []byte, method compression, compressed []byte, limit int) ([]byte, error) {
	if method == zstdFrames && cap(out)-len(out) >= limit { // a stream would pass everything through a buffer of its own
		longer, err := zstdDecoder(&e.zstdWhole).DecodeAll(compressed, out)
		if longer == nil {
			return out, err
		}
		return soundPart(longer, len(out), limit, err)
	}
	stream, err := e.stream(method, bytes.NewReader(compressed))
	if err != nil {
		return out, err
	}
	buffer := bytes.NewBuffer(out)
	_, err = buffer.ReadFrom(io.LimitReader(stream, int64(limit)+1))
	return soundPart(buffer.Bytes(), len(out), limit, err)
}

func soundPart(longer []byte, before, limit int, err error) ([]byte, error) {
	var structural bzip2.StructuralError
	switch {
	case len(longer)-before > limit, errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return longer[:before], errTooLarge
	case errors.Is(err, zstd.ErrCRCMismatch), errors.Is(err, zstd.ErrFrameSizeMismatch), errors.Is(err, zstd.ErrFrameSizeExceeded),
		errors.Is(err, lz4.ErrInvalidFrameChecksum), errors.As(err, &structural):
		return longer[:before], err // the damage may be anywhere, and decompression spreads it
	}
	return longer, err
}

// expand decompresses a whole file into a temporary one, as rosbag2 does: storage is not read in order.
func (f *file) expand(method compression) error {
	compressed, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer compressed.Close()
	stream, err := new(expander).stream(method, compressed)
	if err != nil {
		return err
	}
	const remedy = "it must be decompressed into a temporary file, so point TMPDIR at a folder with room: %w"
	if f.expanded, err = os.CreateTemp("", "landmark_ekf-"); err != nil {
		return fmt.Errorf(remedy, err)
	}
	os.Remove(f.expanded.Name())
	limit := maxChunk + maxExpansion*f.size
	size, err := io.Copy(f.expanded, io.LimitReader(stream, limit+1))
	var pathError *os.PathError
	switch {
	case size > limit:
		err = fmt.Errorf("it expands more than %d times; if that is right, decompress it first", maxExpansion)
	case errors.As(err, &pathError) && pathError.Path != f.path:
		err = fmt.Errorf(remedy, err)
	case err != nil && size == 0:
		err = fmt.Errorf("it is damaged, and cannot be decompressed: %w", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		f.loss.cutOff, err = true, nil
	case err != nil:
		stopped, _ := compressed.Seek(0, io.SeekCurrent)
		f.loss.damaged(0, f.size-stopped)
		err = nil
	}
	if f.size = size; err != nil {
		f.expanded.Close()
	}
	return err
}
