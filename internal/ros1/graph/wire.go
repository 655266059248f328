package graph

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/bluenviron/goroslib/v2/pkg/protocommon"
)

// Limits on what a peer may send.
const (
	MaxMessageBytes = 16 << 20
	maxHeaderBytes  = 1 << 20
)

var errTooLarge = errors.New("message too large")

// Type names a message type as TCPROS does.
type Type struct {
	Name       string // package/Name
	MD5        string
	Definition string // with the definitions that it depends on
}

// check says whether a peer that asks for a checksum may have this type.
func (t Type) check(name, md5 string) error {
	if md5 != "*" && md5 != t.MD5 {
		return fmt.Errorf("%s is %s with checksum %s, not %s", name, t.Name, t.MD5, md5)
	}
	return nil
}

// wire is a TCPROS connection that closes when its context ends.
type wire struct {
	conn   *net.TCPConn
	reader *bufio.Reader
	frame  []byte
	detach func() bool
}

func newWire(ctx context.Context, conn *net.TCPConn) *wire {
	reader := bufio.NewReaderSize(conn, 16<<10)
	return &wire{conn: conn, reader: reader, detach: context.AfterFunc(ctx, func() { conn.Close() })}
}

func (w *wire) close() {
	w.detach()
	w.conn.Close()
}

// readFrame returns the next frame with its length. It is valid until the next call.
func (w *wire) readFrame(limit int) ([]byte, error) {
	length, err := w.reader.Peek(lengthSize)
	if err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(length))
	if size > int64(limit) {
		return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", errTooLarge, size, limit)
	}
	w.frame = append(w.frame[:0], make([]byte, lengthSize+size)...)
	_, err = io.ReadFull(w.reader, w.frame)
	return w.frame, err
}

func (w *wire) readHeader() (protocommon.HeaderRaw, error) {
	_ = w.conn.SetReadDeadline(time.Now().Add(callTimeout))
	defer func() { _ = w.conn.SetReadDeadline(time.Time{}) }()
	frame, err := w.readFrame(maxHeaderBytes)
	if err != nil {
		return nil, err
	}
	return protocommon.HeaderRawDecode(bytes.NewReader(frame))
}

func (w *wire) writeHeader(header protocommon.Header) error {
	var encoded bytes.Buffer
	if err := protocommon.HeaderEncode(&encoded, header); err != nil {
		return err
	}
	_, err := w.conn.Write(encoded.Bytes())
	return err
}
