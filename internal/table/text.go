package table

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// ReadText reads up to limit bytes of UTF-8, or UTF-16 with a byte order mark, and ends its lines with \n.
func ReadText(r io.Reader, limit int64) (string, error) {
	var text strings.Builder
	limited := &io.LimitedReader{R: r, N: limit + 1}
	if _, err := io.Copy(&text, transform.NewReader(limited, unicode.BOMOverride(transform.Nop))); err != nil {
		return "", err
	}
	switch {
	case limited.N == 0:
		return "", fmt.Errorf("the file is larger than the limit of %d MB", limit>>20)
	case strings.Contains(text.String(), "\x00"):
		return "", errors.New("this is not a text file; save it as text in UTF-8")
	case strings.Contains(text.String(), "\r"):
		return lineEnds.Replace(text.String()), nil
	}
	return text.String(), nil
}
