package graph

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
)

// maxParameterBytes admits a map of 100,000 landmarks given as parameters.
const maxParameterBytes = 64 << 20

// Parameter returns a parameter or a whole namespace of them, or nil where there is none.
// A value is a bool, int, float64, string, []any or map[string]any.
//
// The reply is decoded here because goroslib's XML-RPC has no structs.
func (m *Master) Parameter(ctx context.Context, name string) (any, error) {
	call := fmt.Sprintf(`<?xml version="1.0"?><methodCall><methodName>getParam</methodName><params>`+
		`<param><value>%s</value></param><param><value>%s</value></param></params></methodCall>`,
		html.EscapeString(m.caller), html.EscapeString(name))
	response, err := httpClient(ctx).Post("http://"+m.address+"/RPC2", "text/xml", strings.NewReader(call))
	if err != nil {
		return nil, fmt.Errorf("reading parameter %s: %w", name, err)
	}
	defer response.Body.Close()
	value, err := decodeParameter(io.LimitReader(response.Body, maxParameterBytes))
	if err != nil {
		return nil, fmt.Errorf("reading parameter %s from %s: %w", name, m.uri, err)
	}
	return value, nil
}

func decodeParameter(r io.Reader) (any, error) {
	var reply struct {
		Parts []xmlValue `xml:"params>param>value>array>data>value"` // code, status and value
	}
	if err := xml.NewDecoder(r).Decode(&reply); err != nil {
		return nil, err
	}
	if len(reply.Parts) != 3 {
		return nil, errors.New("the master could not send it; a parameter with no value or an integer beyond 32 bits has that effect")
	}
	if code, err := reply.Parts[0].decode(); err != nil || code != 1 {
		return nil, err
	}
	return reply.Parts[2].decode()
}

type xmlValue struct {
	Untyped string `xml:",chardata"`
	Typed   *struct {
		XMLName xml.Name
		Text    string     `xml:",chardata"`
		Items   []xmlValue `xml:"data>value"`
		Members []struct {
			Name  string   `xml:"name"`
			Value xmlValue `xml:"value"`
		} `xml:"member"`
	} `xml:",any"`
}

func (v xmlValue) decode() (value any, err error) {
	if v.Typed == nil {
		return v.Untyped, nil
	}
	switch text := v.Typed.Text; v.Typed.XMLName.Local {
	case "boolean":
		return strconv.ParseBool(text)
	case "int", "i4":
		return strconv.Atoi(text)
	case "double":
		return strconv.ParseFloat(text, 64)
	case "array":
		list := make([]any, len(v.Typed.Items))
		for i, item := range v.Typed.Items {
			if list[i], err = item.decode(); err != nil {
				return nil, err
			}
		}
		return list, nil
	case "struct":
		members := make(map[string]any, len(v.Typed.Members))
		for _, member := range v.Typed.Members {
			if members[member.Name], err = member.Value.decode(); err != nil {
				return nil, err
			}
		}
		return members, nil
	default:
		return text, nil
	}
}
