package httpwarden

import "sync/atomic"

const (
	requestsPerResend = 5
	resendsInReserve  = 20
)

// budget keeps resends to a fraction of requests, so that they cannot multiply the load on an
// upstream that is down. It counts debt, so that the zero value is a full reserve.
type budget struct{ debt atomic.Int64 }

func (b *budget) allows() bool { return b.debt.Load() < resendsInReserve*requestsPerResend }

func (b *budget) spend() { b.debt.Add(requestsPerResend) }

func (b *budget) earn() {
	for debt := b.debt.Load(); debt > 0 && !b.debt.CompareAndSwap(debt, debt-1); {
		debt = b.debt.Load()
	}
}
