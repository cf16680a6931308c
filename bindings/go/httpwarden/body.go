package httpwarden

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"slices"
	"strings"
)

var decompressors = map[string]func(io.Reader) (io.Reader, error){
	"gzip":    func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	"x-gzip":  func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	"deflate": func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) },
}

// acceptReadable asks only for codings that can be undone here. An error in another would pass unread.
func acceptReadable(header http.Header) {
	offers := strings.Split(strings.Join(header.Values("Accept-Encoding"), ","), ",")
	readable := slices.DeleteFunc(slices.Clone(offers), func(offer string) bool {
		name, _, _ := strings.Cut(offer, ";")
		name = strings.ToLower(strings.TrimSpace(name))
		return decompressors[name] == nil && name != "identity" && name != ""
	})
	if len(readable) < len(offers) {
		header.Set("Accept-Encoding", cmp.Or(strings.TrimSpace(strings.Join(readable, ",")), "identity"))
	}
}

// decompressed undoes the reply's Content-Encoding. It reports false, and gives the bytes as they
// are, when there is none that it knows.
func decompressed(header http.Header, body io.Reader) (io.Reader, bool) {
	open := decompressors[strings.ToLower(header.Get("Content-Encoding"))]
	if open == nil {
		return body, false
	}
	// Opening reads, so it waits for the first Read: a stream's headers must not wait for its body.
	var opened io.Reader
	var err error
	return readerFunc(func(into []byte) (int, error) {
		if opened == nil && err == nil {
			opened, err = open(body)
		}
		if err != nil {
			return 0, err
		}
		return opened.Read(into)
	}), true
}

// peek reads the decompressed body up to one byte past the limit, and leaves the response as if it
// had not been read.
func peek(response *http.Response, limit int) ([]byte, error) {
	// Compressed bytes can go on for ever and yield nothing, so they have a bound of their own.
	wire := &recorder{source: response.Body, room: 2*limit + 1}
	source, _ := decompressed(response.Header, wire)
	body, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	if wire.taken.Len() == 0 && wire.err == io.EOF {
		err = nil // No body, as after HEAD, is not a broken compressed one.
	}
	response.Body = readCloser{io.MultiReader(&wire.taken, readerFunc(wire.rest)), response.Body}
	return body, err
}

// recorder remembers what it has read, and how the reading ended.
type recorder struct {
	source io.Reader
	room   int
	taken  bytes.Buffer
	err    error
}

func (r *recorder) Read(into []byte) (int, error) {
	if r.taken.Len() > r.room {
		return 0, io.ErrUnexpectedEOF
	}
	n, err := r.rest(into)
	r.taken.Write(into[:n])
	return n, err
}

func (r *recorder) rest(into []byte) (n int, _ error) {
	if r.err == nil {
		n, r.err = r.source.Read(into)
	}
	return n, r.err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }

type readCloser struct {
	io.Reader
	io.Closer
}
