//! thinkdial's methods over standard input and WebSocket, and its web chat.
