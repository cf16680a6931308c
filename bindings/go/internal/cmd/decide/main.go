// Command decide reads a call per line and writes its verdict, for the conformance run.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"

	"errwarden.example/go/internal/testengine"
)

func main() {
	name := flag.String("policy", "default", "the name of a shipped policy")
	flag.Parse()
	policy := testengine.Must(testengine.Get().Shipped(*name))
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, math.MaxInt)
	for lines.Scan() {
		verdict, err := policy.DecideJSON(lines.Bytes(), nil)
		if err != nil {
			verdict, _ = json.Marshal(map[string]string{"error": err.Error()})
		}
		fmt.Printf("%s\n", verdict)
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}
