"""Matrix as a platform. matrix-nio does the cryptography, and the requests and their order are our own.

nio's client saves its sync token before the events are handled, and reports a message as sent when its key was not.
"""
