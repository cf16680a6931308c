package httpwarden

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	errwarden "errwarden.example/go"
)

// progress records how far an attempt came. The error alone cannot tell: net/http may send a
// request, lose the connection, dial again, and report only that dialling failed.
type progress struct{ wantedConnection, gotConnection, handshakeFailed atomic.Bool }

func (p *progress) watch(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:          func(string) { p.wantedConnection.Store(true) },
		GotConn:          func(httptrace.GotConnInfo) { p.gotConnection.Store(true) },
		TLSHandshakeDone: func(_ tls.ConnectionState, err error) { p.handshakeFailed.Store(err != nil) },
	})
}

// failure names the error of an attempt that got no reply. A Base that is not built on net/http
// reports no progress, so its errors never prove that nothing was sent.
func (p *progress) failure(request *http.Request, err error) errwarden.Transport {
	redirected := request.Response != nil
	nothingSent := p.wantedConnection.Load() && !p.gotConnection.Load() && !redirected
	switch {
	case !nothingSent || cancelled(request.Context()):
		return interruption(request.Context(), err)
	case errors.As(err, new(*net.DNSError)):
		return errwarden.TransportDNS
	case p.handshakeFailed.Load():
		return errwarden.TransportTLS
	default:
		return errwarden.TransportConnect
	}
}

// interruption names an error that came when the request may have been received.
func interruption(ctx context.Context, err error) errwarden.Transport {
	var network net.Error
	deadline, bounded := ctx.Deadline()
	switch {
	case cancelled(ctx):
		return errwarden.TransportCancelled
	case errors.As(err, &network) && network.Timeout(), bounded && !time.Now().Before(deadline):
		return errwarden.TransportTimeout
	default:
		return errwarden.TransportReset
	}
}
