<scene version="3.0.0"><bsdf type="diffuse" id="included"/><shape type="disk"/></scene>
