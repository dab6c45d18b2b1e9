apiVersion: v2
name: sluice
description: A console for message queues
type: application
version: 0.1.0
appVersion: 0.1.0
