package graph

import (
	"fmt"

	"github.com/bluenviron/goroslib/v2/pkg/protocommon"
	"github.com/bluenviron/goroslib/v2/pkg/prototcp"
)

// Service answers serialized requests.
type Service struct {
	Name string
	Type Type
	// Handle runs on the client's goroutine. The client sees an error's text.
	Handle func(request []byte) (response []byte, err error)
}

// Serve offers a service.
func (n *Node) Serve(service Service) error {
	if err := claim(n, n.services, service.Name, &service); err != nil {
		return err
	}
	if err := n.master.api(n.ctx).RegisterService(service.Name, n.serviceURI(), n.uri); err != nil {
		return fmt.Errorf("offering %s: %w", service.Name, err)
	}
	return nil
}

// serveClient answers one client until it leaves. An error is a refusal.
func (n *Node) serveClient(w *wire, s *Service, request protocommon.HeaderRaw) error {
	if err := s.Type.check(s.Name, request["md5sum"]); err != nil {
		return err
	}
	reply := prototcp.HeaderServiceProvider{
		Callerid: n.master.caller, Md5sum: s.Type.MD5, Type: s.Type.Name,
		RequestType: s.Type.Name + "Request", ResponseType: s.Type.Name + "Response",
	}
	for connected := w.writeHeader(&reply) == nil; connected; {
		connected = s.answer(w) == nil
	}
	return nil
}

func (s *Service) answer(w *wire) error {
	frame, err := w.readFrame(maxHeaderBytes)
	if err != nil {
		return err
	}
	succeeded := byte(1)
	response, err := s.Handle(frame[lengthSize:])
	if err != nil {
		succeeded, response = 0, []byte(err.Error())
	}
	_, err = w.conn.Write(appendFrame([]byte{succeeded}, response))
	return err
}
