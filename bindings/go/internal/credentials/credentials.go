// Package credentials lists the credentials that a request carries, so that the engine can hide them.
package credentials

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// endings are how the names of credentials end, without case and punctuation.
var endings = strings.Fields(`accesskey apikey applicationkey assertion auth authkey authorization cookie
	credential credentials functionskey jwt licensekey masterkey passwd password privatekey secret secretkey
	sig signature subscriptionkey token`)

// markers are tokens that name a place or a request. A reply must be free to repeat them.
var markers = strings.Fields(`continuationtoken idempotencytoken nexttoken pagetoken paginationtoken synctoken`)

// In gives the values of those headers, query parameters or form fields that hold credentials.
func In(fields map[string][]string) (secrets []string) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		bare := strings.Map(lowerOrDrop, name)
		endsWith := func(ending string) bool { return strings.HasSuffix(bare, ending) }
		if slices.ContainsFunc(endings, endsWith) && !slices.ContainsFunc(markers, endsWith) {
			secrets = append(secrets, fields[name]...)
		}
	}
	return secrets
}

func lowerOrDrop(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return unicode.ToLower(r)
	}
	return -1
}
