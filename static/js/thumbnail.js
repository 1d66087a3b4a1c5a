// Drawn in the browser, for a photo that the server has not seen yet. A file that it cannot read leaves the canvas hidden.
export async function drawThumbnail(file, canvas) {
  const picture = await createImageBitmap(file).catch(() => null);
  canvas.hidden = !picture;
  if (!picture) return;
  const side = Math.min(picture.width, picture.height);
  canvas.getContext("2d").drawImage(picture, (picture.width - side) / 2, (picture.height - side) / 2, side, side, 0, 0, canvas.width, canvas.height);
  picture.close();
}
