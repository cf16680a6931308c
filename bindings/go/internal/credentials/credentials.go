// Package credentials lists the credentials that a request carries, so that the engine can hide them.
// docs/embedding.md states the rule for every adapter.
package credentials

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// endings are how the names of credentials end, without case and punctuation.
var endings = strings.Fields(`accesskey apikey applicationkey assertion auth authkey authorization cookie
	credential credentials functionskey jwt licensekey masterkey passwd password privatekey secret secretkey
	sig signature subscriptionkey token`)

var (
	// A reply must be free to repeat a token that names a place or a request, or that guards a form.
	marker = regexp.MustCompile(
		`[cx]srf|(continuation|cursor|delta|idempotency|next|page|pagination|resume|skip|sync)token$`)
	switchValue = regexp.MustCompile(`^(?i:true|false|null|none)$`)
	longWord    = regexp.MustCompile(`^[\w-]{16,}$`)
	mixed       = regexp.MustCompile(`\d[A-Za-z]`)
)

// In gives the credentials among headers or query parameters. Cookies are labelled, so that a success keeps them.
func In(fields map[string][]string) (secrets []string) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		bare := strings.Map(lowerOrDrop, name)
		for _, value := range fields[name] {
			if !isCredential(bare, value) {
				continue
			}
			if strings.HasSuffix(bare, "cookie") {
				value = "Cookie: " + value
			}
			secrets = append(secrets, value)
		}
	}
	return secrets
}

func isCredential(bare, value string) bool {
	if bare == "key" {
		return longWord.MatchString(value) && (len(value) >= 32 || mixed.MatchString(value))
	}
	endsWith := func(ending string) bool { return strings.HasSuffix(bare, ending) }
	return slices.ContainsFunc(endings, endsWith) && !marker.MatchString(bare) && !switchValue.MatchString(value)
}

func lowerOrDrop(r rune) rune {
	if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		return unicode.ToLower(r)
	}
	return -1
}
