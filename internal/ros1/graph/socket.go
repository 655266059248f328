package graph

import (
	"io"
	"net"
	"syscall"
	"unsafe"
)

// socket moves bytes through a non-blocking connection without telling Go's scheduler. An ordinary call wakes
// the scheduler's monitor thread, which on an otherwise idle node costs more than the message itself.
// It serves one direction, for one goroutine at a time.
type socket struct {
	raw syscall.RawConn
	try func(fd uintptr) (done bool) // kept, since making it allocates

	buffer []byte
	moved  int
	errno  syscall.Errno
}

func newSocket(conn *net.TCPConn, call uintptr) *socket {
	s := new(socket)
	s.raw, _ = conn.SyscallConn() // it fails only for a nil connection
	s.try = func(fd uintptr) bool {
		var moved uintptr
		moved, _, s.errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(s.buffer))), uintptr(len(s.buffer)))
		s.moved = max(0, int(moved))
		return call == syscall.SYS_WRITE || s.errno != syscall.EAGAIN
	}
	return s
}

// Read waits for bytes, as net.Conn does.
func (s *socket) Read(into []byte) (int, error) {
	s.buffer = into
	switch err := s.raw.Read(s.try); {
	case err != nil:
		return 0, err
	case s.errno != 0:
		return 0, s.errno
	case s.moved == 0:
		return 0, io.EOF
	}
	return s.moved, nil
}

// offer writes what the kernel takes at once, and returns the rest.
func (s *socket) offer(data []byte) (rest []byte) {
	s.buffer, s.moved = data, 0
	_ = s.raw.Write(s.try) // whoever writes the rest meets the error again
	return data[s.moved:]
}
