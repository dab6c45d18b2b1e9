// Commits transactions of ten messages for four seconds, and prints how many.
package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	producers, err := strconv.Atoi(os.Args[3])
	check(err)
	ctx, end := context.Background(), time.Now().Add(4*time.Second)
	var committed atomic.Int64
	var running sync.WaitGroup
	for id := range producers {
		running.Go(func() {
			client, err := kgo.NewClient(
				kgo.SeedBrokers(strings.Split(os.Args[1], ",")...),
				kgo.DefaultProduceTopic(os.Args[2]),
				kgo.TransactionalID(fmt.Sprint("bench-", id)),
				kgo.ProducerBatchCompression(kgo.NoCompression()),
				kgo.ProducerLinger(0),
			)
			check(err)
			defer client.Close()
			for time.Now().Before(end) {
				records := make([]*kgo.Record, 10)
				for index := range records {
					records[index] = &kgo.Record{Key: []byte{byte(index % 3)}, Value: make([]byte, 200)}
				}
				check(client.BeginTransaction())
				check(client.ProduceSync(ctx, records...).FirstErr())
				check(client.EndTransaction(ctx, kgo.TryCommit))
				committed.Add(1)
			}
		})
	}
	running.Wait()
	fmt.Println(committed.Load())
}
