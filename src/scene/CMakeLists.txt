talbot_layer(scene talbot_image)
