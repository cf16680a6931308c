package errwarden

import "sync"

// Tenants maps each tenant to its policy. It is safe for concurrent use, and a call that is under
// way finishes on the policy that it started with.
type Tenants struct {
	fallback *Policy
	policies sync.Map
}

// NewTenants starts with every tenant on the fallback policy.
func NewTenants(fallback *Policy) *Tenants { return &Tenants{fallback: fallback} }

// Get gives the tenant's own policy, or else the fallback.
func (t *Tenants) Get(tenant string) *Policy {
	if policy, ok := t.policies.Load(tenant); ok {
		return policy.(*Policy)
	}
	return t.fallback
}

// Set swaps in a tenant's policy. Nil, which is what a refused load gives, changes nothing.
func (t *Tenants) Set(tenant string, policy *Policy) {
	if policy != nil {
		t.policies.Store(tenant, policy)
	}
}

// Remove puts a tenant back on the fallback.
func (t *Tenants) Remove(tenant string) { t.policies.Delete(tenant) }
