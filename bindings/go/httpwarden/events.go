package httpwarden

import (
	"bufio"
	"bytes"
	"io"
	"net/http"

	errwarden "errwarden.example/go"
)

// filterEvents makes the response's body yield each server-sent event, or the policy's in its place.
func (x *exchange) filterEvents(response *http.Response, call errwarden.Call, limit int) {
	source, compressed := decompressed(response.Header, response.Body)
	if compressed {
		response.Header.Del("Content-Encoding")
		response.Uncompressed = true
	}
	response.Header.Del("Content-Length")
	response.ContentLength = -1
	call.Context.Delivered = true
	filter := &eventFilter{exchange: x, call: call, events: splitter{source: bufio.NewReader(source), limit: limit}}
	response.Body = readCloser{filter, response.Body}
}

type eventFilter struct {
	*exchange
	call   errwarden.Call
	events splitter

	ready    []byte
	replaced bool // The last event was, so whatever remains of it is dropped.
	err      error
}

func (f *eventFilter) Read(into []byte) (int, error) {
	for len(f.ready) == 0 {
		if f.err != nil {
			return 0, f.err
		}
		f.ready, f.err = f.next()
	}
	n := copy(into, f.ready)
	f.ready = f.ready[n:]
	return n, nil
}

func (f *eventFilter) next() ([]byte, error) {
	piece, remainder, err := f.events.next()
	if err != nil && err != io.EOF {
		return f.broken(err, remainder)
	}
	if len(piece) > 0 && !remainder {
		f.call.Failure.Body = piece
		reply := f.decide(&f.call).Response
		if f.replaced = reply != nil; f.replaced {
			return []byte(reply.Body), err
		}
	}
	if f.replaced {
		return nil, err
	}
	return piece, err
}

// broken gives the last event of a stream that broke off. The unfinished event is dropped.
func (f *eventFilter) broken(err error, inRemainder bool) ([]byte, error) {
	f.call.Failure.Body, f.call.Failure.Transport = nil, interruption(f.request.Context(), err)
	reply := f.decide(&f.call).Response
	if reply == nil || cancelled(f.request.Context()) {
		return nil, err
	}
	if inRemainder && !f.replaced {
		return []byte("\n\n" + reply.Body), io.EOF // Part of an event has gone out, and must be ended.
	}
	return []byte(reply.Body), io.EOF
}

// splitter cuts a stream at blank lines. A line ends with LF, CRLF or CR.
type splitter struct {
	source *bufio.Reader
	limit  int

	midLine, afterCR, overlong bool
	piece                      bytes.Buffer
}

// next gives an event as soon as it has ended or passed the limit. A remainder is more of the event
// before: the rest of an overlong one, or the LF of a last CRLF, which is not waited for.
func (s *splitter) next() (piece []byte, remainder bool, err error) {
	s.piece.Reset()
	remainder = s.overlong
	for s.piece.Len() <= s.limit {
		if remainder && s.piece.Len() > 0 && s.source.Buffered() == 0 {
			break
		}
		b, err := s.source.ReadByte()
		if err != nil {
			return s.piece.Bytes(), remainder, err
		}
		s.piece.WriteByte(b)
		endsCRLF, endsLine := b == '\n' && s.afterCR, b == '\n' || b == '\r'
		blank := endsLine && !endsCRLF && !s.midLine
		s.afterCR, s.midLine = b == '\r', !endsLine
		if endsCRLF && s.piece.Len() == 1 {
			return s.piece.Bytes(), true, nil
		}
		if blank {
			s.overlong = false
			return s.piece.Bytes(), remainder, nil
		}
	}
	s.overlong = true
	return s.piece.Bytes(), remainder, nil
}
