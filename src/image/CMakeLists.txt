talbot_layer(image talbot_base)
