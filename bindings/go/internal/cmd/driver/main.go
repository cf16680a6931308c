// Command driver lets the scenarios in tests/adapters drive httpwarden.
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	errwarden "errwarden.example/go"
	"errwarden.example/go/httpwarden"
	"errwarden.example/go/internal/testengine"
)

type order struct {
	Method, URL, Body string
	Headers           map[string]string
	OneShot           bool `json:"one_shot"`
	HonoursKey        bool `json:"honours_key"`
	DeadlineMs        int  `json:"deadline_ms"`
}

func main() {
	policy := testengine.Must(testengine.Get().Load(os.Args[1]))
	say(map[string]any{"ready": true})
	for orders := json.NewDecoder(os.Stdin); orders.More(); {
		var next order
		if err := orders.Decode(&next); err != nil {
			log.Fatal(err)
		}
		if err := send(policy, next); err != nil {
			say(map[string]any{"error": err.Error()})
		} else {
			say(map[string]any{"end": true})
		}
	}
}

func send(policy *errwarden.Policy, order order) error {
	ctx := context.Background()
	if order.DeadlineMs > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(order.DeadlineMs)*time.Millisecond)
		defer cancel()
	}
	var body io.Reader = strings.NewReader(order.Body)
	if order.OneShot {
		body = io.MultiReader(body)
	}
	request := testengine.Must(http.NewRequestWithContext(ctx, order.Method, order.URL, body))
	for name, value := range order.Headers {
		request.Header.Set(name, value)
	}
	// Asking for a coding leaves the decompressing to httpwarden, as in a reverse proxy.
	request.Header.Set("Accept-Encoding", "gzip, deflate")
	client := http.Client{Transport: &httpwarden.Transport{Policy: policy, HonoursIdempotencyKey: order.HonoursKey}}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	headers := map[string]string{}
	for name, values := range response.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	say(map[string]any{"status": response.StatusCode, "headers": headers, "decoded": false})
	_, err = io.Copy(pieces{}, response.Body)
	return err
}

type pieces struct{}

func (pieces) Write(data []byte) (int, error) {
	say(map[string]any{"data": data})
	return len(data), nil
}

func say(line map[string]any) {
	if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
		log.Fatal(err)
	}
}
