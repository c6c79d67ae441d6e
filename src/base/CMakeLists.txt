talbot_layer(base Threads::Threads m)
