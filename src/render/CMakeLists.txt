talbot_layer(render talbot_device)
