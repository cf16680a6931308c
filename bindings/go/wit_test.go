package errwarden_test

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	errwarden "errwarden.example/go"
	"errwarden.example/go/internal/testengine"
)

func read(path string) string { return string(testengine.Must(os.ReadFile(path))) }

// bare drops what differs between the spellings of one name in WIT, Go and JSON.
func bare(name string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "_", "", "%", "").Replace(name))
}

// witItems gives each record or enum by name, as its members' names and types.
func witItems(kind, text string) map[string][][]string {
	items := map[string][][]string{}
	for _, item := range regexp.MustCompile(`(?s)`+kind+` ([\w-]+) \{(.*?)\n    \}`).FindAllStringSubmatch(text, -1) {
		items[item[1]] = regexp.MustCompile(`(?m)^ +([%\w-]+)(?:: (.+))?,$`).FindAllStringSubmatch(item[2], -1)
	}
	return items
}

// witType names a Go type as the WIT would. Whether it is optional is left out.
func witType(goType reflect.Type) string {
	switch {
	case goType.Kind() == reflect.Pointer:
		return witType(goType.Elem())
	case goType.Name() == "RawMessage":
		return "json"
	case goType.Name() == "":
		return "list<" + witType(goType.Elem()) + ">"
	}
	return strings.Replace(bare(goType.Name()), "uint", "u", 1)
}

func TestStructsMatchTheWIT(t *testing.T) {
	structs := map[string]reflect.Type{}
	for _, value := range []any{
		errwarden.Call{}, errwarden.Failure{}, errwarden.Exception{}, errwarden.Context{}, errwarden.Tool{},
		errwarden.RPC{}, errwarden.Verdict{}, errwarden.Envelope{}, errwarden.Retry{}, errwarden.Redaction{},
		errwarden.Response{}, errwarden.DecidedBy{}, errwarden.Diagnostic{},
	} {
		structs[bare(reflect.TypeOf(value).Name())] = reflect.TypeOf(value)
	}
	records := witItems("record", read("../../wit/types.wit"))
	records["diagnostic"] = witItems("record", read("../../wit/stock.wit"))["diagnostic"]
	if len(records) != len(structs) {
		t.Fatalf("%d records and %d structs", len(records), len(structs))
	}
	for name, members := range records {
		members = slices.DeleteFunc(members, func(member []string) bool { return member[1] == "extensions" })
		fields := reflect.VisibleFields(structs[bare(name)])
		if len(fields) != len(members) {
			t.Fatalf("%s has %d members and %d fields", name, len(members), len(fields))
		}
		for i, field := range fields {
			key, _, _ := strings.Cut(strings.Replace(field.Tag.Get("json"), "_base64", "", 1), ",")
			got, want := witType(field.Type), bare(regexp.MustCompile(`^option<(.*)>$`).ReplaceAllString(members[i][2], "$1"))
			sameType := got == want || got == "int" && (want == "u16" || want == "u32")
			if bare(key) != bare(members[i][1]) || !sameType {
				t.Errorf("%s has %s where Go has %s: %s", name, members[i][0], key, got)
			}
		}
	}
}

func TestConstantsMatchTheWIT(t *testing.T) {
	var got, want []string
	for _, constant := range regexp.MustCompile(`(\w+) = "(\w+)"`).FindAllStringSubmatch(read("enums.go"), -1) {
		got = append(got, bare(constant[1])+" "+constant[2])
	}
	for name, members := range witItems("enum", read("../../wit/types.wit")) {
		for _, member := range members {
			want = append(want, name+" "+strings.ReplaceAll(member[1], "-", "_"))
		}
	}
	slices.Sort(got)
	if slices.Sort(want); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}
