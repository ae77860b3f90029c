import { LIMITS } from '../../src-main/protocol/limits.ts';
import type { Attachment } from '../../src-main/protocol/shapes.ts';
import { formatMegabytes } from '../lib/format.ts';
import { newId } from '../lib/ids.ts';

const LONGEST_SIDE_PX = 2000;
const PICTURE = /^image\/(png|jpeg|webp|gif)$/;

export interface PickedFile {
  id: string;
  bytes: number;
  attachment: Attachment;
  /** A data URL, for a picture. */
  preview: string | undefined;
}

export async function readFile(original: File): Promise<PickedFile> {
  // A picture that cannot be decoded goes as it is.
  const scaled = PICTURE.test(original.type) ? await scaleDown(original).catch(() => undefined) : undefined;
  const file = scaled ?? original;
  if (file.size > LIMITS.attachmentBytes) {
    const limit = formatMegabytes(LIMITS.attachmentBytes);
    throw new Error(`“${file.name}” is over ${limit}. Tell Limpet where the file is instead.`);
  }
  const url = await toDataUrl(file);
  return {
    id: newId(),
    bytes: file.size,
    preview: scaled && url,
    attachment: {
      fileName: file.name.slice(-255),
      mimeType: file.type || 'application/octet-stream',
      content: file.size > 0 ? url.slice(url.indexOf(',') + 1) : '',
    },
  };
}

async function scaleDown(file: File): Promise<File> {
  const image = await createImageBitmap(file);
  try {
    const scale = Math.min(1, LONGEST_SIDE_PX / Math.max(image.width, image.height));
    if (scale === 1 && file.size <= LIMITS.imageBytes) return file;

    const side = (pixels: number) => Math.max(1, Math.round(pixels * scale));
    const canvas = new OffscreenCanvas(side(image.width), side(image.height));
    const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
    context.imageSmoothingQuality = 'high';
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    const named = (blob: Blob, extension: string) =>
      new File([blob], file.name.replace(/(\.\w+)?$/, extension), { type: blob.type });

    // PNG keeps the text in a screenshot sharp.
    const png = file.type === 'image/jpeg' ? undefined : await canvas.convertToBlob();
    if (png && png.size <= LIMITS.imageBytes) return named(png, '.png');

    // JPEG would turn what is transparent black.
    context.globalCompositeOperation = 'destination-over';
    context.fillStyle = 'white';
    context.fillRect(0, 0, canvas.width, canvas.height);
    return named(await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.88 }), '.jpg');
  } finally {
    image.close();
  }
}

const toDataUrl = (file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`“${file.name}” could not be read. Folders cannot be attached.`));
    reader.readAsDataURL(file);
  });
