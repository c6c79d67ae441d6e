<scene version="3.0.0">
  <shape type="serialized"><string name="filename" value="input.serialized"/></shape>
  <shape type="serialized"><string name="filename" value="input.serialized"/><integer name="shape_index" value="1"/></shape>
</scene>
