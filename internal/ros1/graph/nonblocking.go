package graph

import (
	"net"
	"syscall"
)

// nonblockingWriter writes to a connection without ever waiting for the peer, which net.Conn cannot do.
// It serves one goroutine at a time.
type nonblockingWriter struct {
	raw   syscall.RawConn
	write func(fd uintptr) (done bool) // kept, since making it allocates
	rest  []byte
}

func newNonblockingWriter(conn *net.TCPConn) *nonblockingWriter {
	w := new(nonblockingWriter)
	w.raw, _ = conn.SyscallConn() // it fails only for a nil connection
	w.write = func(fd uintptr) bool {
		if written, err := syscall.Write(int(fd), w.rest); err == nil {
			w.rest = w.rest[written:]
		}
		return true
	}
	return w
}

// offer writes what the kernel takes at once, and returns the rest.
func (w *nonblockingWriter) offer(data []byte) (rest []byte) {
	w.rest = data
	_ = w.raw.Write(w.write) // whoever writes the rest meets the error again
	return w.rest
}
