package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limit is the size of the largest file of some kind, and what to do about a larger one.
type Limit struct {
	Bytes  int64
	Remedy string
}

func (l Limit) refusal() error {
	return fmt.Errorf("the file is larger than the limit of %d MB; %s", l.Bytes>>20, l.Remedy)
}

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// ReadText reads UTF-8, or UTF-16 with a byte order mark, and ends its lines with \n. It holds the text only once.
func ReadText(r io.Reader, limit Limit) (string, error) {
	var text strings.Builder
	if file, isFile := r.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Size() > limit.Bytes {
			return "", limit.refusal()
		} else if err == nil {
			text.Grow(int(info.Size()))
		}
	}
	limited := &io.LimitedReader{R: r, N: limit.Bytes + 1}
	pieces := bufio.NewScanner(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	for pieces.Split(wholeLineEnds); pieces.Scan(); {
		switch piece := pieces.Bytes(); {
		case bytes.IndexByte(piece, 0) >= 0:
			return "", errors.New("this is not a text file; save it as text in UTF-8")
		case bytes.IndexByte(piece, '\r') >= 0:
			text.WriteString(lineEnds.Replace(string(piece)))
		default:
			text.Write(piece)
		}
		if limited.N == 0 || int64(text.Len()) > limit.Bytes { // decoding may lengthen it
			return "", limit.refusal()
		}
	}
	return text.String(), pieces.Err()
}

// wholeLineEnds takes all that has been read, but for what may be the start of \r\r\n.
func wholeLineEnds(data []byte, atEOF bool) (advance int, piece []byte, err error) {
	if cr := []byte{'\r'}; !atEOF {
		data = bytes.TrimSuffix(bytes.TrimSuffix(data, cr), cr)
	}
	if len(data) == 0 {
		return 0, nil, nil
	}
	return len(data), data, nil
}
